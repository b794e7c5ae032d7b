import pytest
from hypothesis import HealthCheck, settings
from support import Ended

from benchlab._cli.main import execute

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--update", action="store_true", help="rewrite expected rows and the docs' tables"
    )


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process, 80 columns wide."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("BENCHLAB_DEBUG", "1")

    def run(*arguments):
        capsys.readouterr()
        status = execute([str(argument) for argument in arguments])
        return Ended(status, *capsys.readouterr())

    return run
