import gc
import os

# As in `cli.app.main`, and before numpy is loaded: idle threads must not spin on a worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from lexsieve import LexsieveError
from lexsieve.engines.terrier.engine import check_installed
from lexsieve.reports.charts import chart_files
from servers import opensearch_node
from shared_jvm import JVMS, SharedJvm
from support import Workspace, program, real_study

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(100_000)

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]

# These are handed out first, in this order, so that the two workers finish together.
LONGEST = [
    "test_descriptors",
    "kept_study",
    "opensearch",
    "test_faults",
    "test_rewriter",
    "test_study",
    "test_models",
    "test_grid",
    "test_serve",
    "test_librarian",
    "test_tune",
    "test_key",
    "test_weights",
    "test_limits_and_languages",
    "test_leftovers",
    "test_engines",
    "test_locales",
    "test_datasets",
    "test_plugins",
    "test_cluster",
    "test_s3",
    "test_tagging",
    "test_docs",
    "test_output_folder",
    "test_installed_plugins",
    "test_round_trips",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep on one worker the tests of a file, and those that share something costly."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    places = {group: place for place, group in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(group_of(item), len(places)))


def group_of(item):
    engine = item.callspec.params.get("engine") if hasattr(item, "callspec") else None
    if engine == "opensearch" or "opensearch_url" in item.fixturenames:
        return "opensearch"
    shares = {"kept_study", "browser"} & {*item.fixturenames} and item.path.stem != "test_serve"
    return "kept_study" if shares else item.path.stem


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every imported module


@pytest.fixture(scope="session", autouse=True)
def shared_jvms():
    """Commands in this process share their JVMs. One that runs as a process starts its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lexsieve.engines.jvm.engine.Jvm", SharedJvm)
        yield
    for jvm in JVMS.values():
        jvm.close()


@pytest.fixture(scope="session", autouse=True)
def no_charts():
    """Charts take longer to draw than a small study takes to run. See `charts`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lexsieve.reports.writing.chart_files", lambda comparison, formats: {})
        yield


@pytest.fixture
def charts(monkeypatch):
    """Have the reports that this test writes draw their charts."""
    monkeypatch.setattr("lexsieve.reports.writing.chart_files", chart_files)


@pytest.fixture
def here(tmp_path):
    return Workspace(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that its set-up is broken."""
    report = yield
    if report.skipped and os.environ.get("LEXSIEVE_SKIP_NOTHING"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def opensearch_url():
    with opensearch_node(program("opensearch")) as url:
        yield url


@pytest.fixture(scope="session")
def kept_study(tmp_path_factory):
    """The arguments of a study of a real collection, ending in an --out that all its tests share.

    So lexsieve tags the collection once, and builds each index once.
    """
    folder = tmp_path_factory.mktemp("kept")
    return lambda name: [*real_study(name), "--out", folder / name]


@pytest.fixture
def engine_options(request):
    """The command line options that choose the engine of this name."""

    def options(name):
        if name == "terrier":
            try:
                check_installed()
            except LexsieveError as error:
                pytest.skip(str(error))
        url = ["--url", request.getfixturevalue("opensearch_url")] if name == "opensearch" else []
        return ["--engine", name, *url]

    return options
