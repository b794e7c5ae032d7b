"""One browser, and two reports that most tests share."""

import functools
from contextlib import ExitStack, contextmanager

import pytest
from nightly import LABELS, Fault, write_fleet
from playwright.sync_api import sync_playwright
from support import FIXTURES, clpeak_log, nccl_log, require_program

from benchlab._cli.main import execute

from .pages import DESK, HOSTILE, blas_log, card, write_logs

SQUARES = [(n, n, n) for n in (1024, 2048, 4096, 8192)]
# Seven shapes, whose largest sizes are only three.
SHAPES = [(m, n, 1024) for m in (2048, 4096, 8192) for n in (1024, 2048)] + [(1024, 8192, 512)]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require_program("chromium"))


def written(path, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCHLAB_DEBUG", "1")
        assert execute(list(map(str, ["report", *arguments, "-o", path, "-j", 1]))) in (0, 3)
    return path


@contextmanager
def opened(browser, path, viewport=DESK):
    """No test may see a request, a dialog or an error, or an element that a name has made."""
    page, events = browser.new_page(viewport=viewport), []
    page.on("request", lambda r: r.url != path.as_uri() and events.append(r.url))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", events.append)
    page.on("console", lambda message: message.type == "error" and events.append(message.text))
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-drawn]")
    yield page
    assert (events, page.locator("img").count()) == ([], 0)
    page.close()


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report of some logs."""
    with ExitStack() as pages:

        def report(logs, *options, viewport=DESK):
            folder = [write_logs(tmp_path / "logs", logs)] if logs else []
            path = written(tmp_path / "report.html", *folder, *options)
            return pages.enter_context(opened(browser, path, viewport))

        yield report


@pytest.fixture(scope="package")
def mixed_file(tmp_path_factory):
    """Many unlike devices, and a log of each kind of chart."""
    folder = tmp_path_factory.mktemp("mixed")
    fp64 = "    Double-precision compute (GFLOPS)\n      double  : 90000.00\n\n"
    logs = {
        **{f"cards/{n}.log": card(f"Card {n}", 1000 * n + 938.25) for n in range(1, 40)},
        "cards/odd.log": card("Odd", 20_000.5) + fp64,
        "cards/slow.log": card("Unbroken_" * 9, 0.5, memory=0.08),
        "cards/hostile.log": card(HOSTILE, 38_000),
        "cards/wild.log": clpeak_log("Wild", 9e9),
        "cards/none.log": "clGetPlatformIDs (-1001)\nno platforms found\n",
        "cards/blank.log": "",
        "cards/README.txt": "These are our logs.\n",
        "before/gemm.csv": blas_log(SQUARES, 9000) + blas_log(SQUARES, 8000, trans="T"),
        "after/gemm.csv": blas_log(SQUARES, 6000),
        "before/shapes.csv": blas_log(SHAPES, 1_232_200, data_type="f16_r"),
        "after/shapes.csv": blas_log(SHAPES, 900_000, data_type="f16_r"),
        "before/syrk.csv": blas_log(SQUARES, 20_000, "syrk"),
        **{f"{rate}.out": nccl_log([f"n{rate}", "<i>"], algbw=rate) for rate in (50, 100, 110)},
        "wide.out": nccl_log(gpus=4),
        "links.out": (FIXTURES / "nvbandwidth-text/0.8-four-cards-one-slow.txt").read_text() * 2,
    }
    return written(folder / "report.html", write_logs(folder / "logs", logs))


@pytest.fixture(scope="package")
def fleet_logs(tmp_path_factory):
    """Node 0 is slow from the start, and the faults of the others come late."""
    faults = [
        Fault(device=HOSTILE),
        Fault(node=0, fp32=0.7, memory=0.7),
        Fault(node=2, card=1, night=9, fp32=0.85, driver="2.0"),
        Fault(node=3, night=10, state="empty"),
        Fault(node=4, night=8, state="silent"),
    ]
    return write_fleet(tmp_path_factory.mktemp("fleet"), *faults, nodes=6, nights=12)


@pytest.fixture(scope="package")
def fleet_file(fleet_logs, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    return written(path, fleet_logs, "--tag-path", LABELS, "--title", HOSTILE)


@pytest.fixture(scope="package")
def open_page(browser, mixed_file, fleet_file):
    """Opens each shared report once for each width."""
    paths = {"mixed": mixed_file, "fleet": fleet_file}
    with ExitStack() as pages:

        @functools.cache
        def page_of(name, width):
            return pages.enter_context(opened(browser, paths[name], {**DESK, "width": width}))

        yield page_of


@pytest.fixture
def mixed(open_page):
    """The shared page. What a test typed into it is taken out again."""
    yield (page := open_page("mixed", DESK["width"]))
    for field in page.locator("input:visible").all():
        if field.input_value():
            field.fill("")


@pytest.fixture
def fleet(open_page):
    return open_page("fleet", DESK["width"])
