"""Which node is to blame, where runs on several nodes at once are slow, fail or miss a limit."""

from collections import Counter
from collections.abc import Iterator, Mapping

from .evidence import NONE, Finding, SharedNode
from .fleet import Fleet, hosts_of
from .rules import FAILED_TEST, REQUIREMENT, STRAGGLER

Team = frozenset[str]  # the nodes of one run


def with_nodes_blamed(fleet: Fleet, findings: list[Finding]) -> list[Finding]:
    """Replace the findings on teams of nodes by one on the node that they share."""
    runs = fleet.runs[fleet.runs["hosts"].notna()]
    runs = runs.sort_values("time", na_position="first", kind="stable")
    hosts = hosts_of(runs).groupby(level=0, sort=False).agg(frozenset)
    teams: dict[int, Team] = hosts[hosts.map(len) > 1].to_dict()  # type: ignore[assignment]
    current = {run: teams[run] for run in runs.index[runs["is_current"]] if run in teams}
    earlier = {run: team for run, team in teams.items() if run not in current}
    machines = fleet.runs["machine"].to_numpy()
    for rule in (STRAGGLER.name, FAILED_TEST.name, REQUIREMENT.name):
        # A finding that names its system is not about the run's other nodes.
        bad = [f for f in findings if f.rule == rule and f.run in teams and f.system is None]
        blamed, explained = [], set[Team]()
        for node, own, count in _culprits({f.run for f in bad}, current, earlier):
            explained |= own
            first = next(f for f in bad if f.run in current and current[f.run] in own)
            partners = sorted(",".join(sorted(team - {node})) for team in own)
            evidence = SharedNode(partners, count, first.evidence)
            blamed.append(first._replace(evidence=evidence, system=node, is_of_card=False))
        # Earlier nights' findings on the same teams go too.
        gone = {machines[run] for run, team in teams.items() if team in explained}
        findings = blamed + [
            f
            for f in findings
            if f.rule != rule or f.run == NONE or f.system or machines[f.run] not in gone
        ]
    return findings


def _culprits(
    bad_runs: set[int], current: Mapping[int, Team], earlier: Mapping[int, Team]
) -> Iterator[tuple[str, set[Team], int]]:
    """Each node to blame, the bad teams that it explains, and in how many it was."""
    every = set(current.values())
    bad = {team for run, team in current.items() if run in bad_runs}
    while node := _most_shared(bad, every):
        own = {team for team in bad if node in team}
        yield node, own, sum(node in team for team in every)
        bad -= own
    # Where partners change each night, a node's run before tells which of them it is.
    for team in sorted(bad, key=sorted):
        before = {n: run for run, other in earlier.items() if other != team for n in other & team}
        suspects = [node for node, run in before.items() if run in bad_runs]
        is_only_run = all(other == team or other.isdisjoint(team) for other in every)
        if is_only_run and len(before) == len(team) and len(suspects) == 1:
            yield suspects[0], {team, earlier[before[suspects[0]]]}, 2


def _most_shared(bad: set[Team], every: set[Team]) -> str | None:
    """A node that is in several bad teams with other partners, which are most of its teams."""
    bad_runs = Counter(node for team in bad for node in team)
    runs = Counter(node for team in every for node in team)
    for node in sorted(bad_runs, key=lambda node: (-bad_runs[node], node)):
        always_there = frozenset.intersection(*(team for team in bad if node in team))
        if always_there == {node} and 2 * bad_runs[node] > runs[node]:
            return node
    return None
