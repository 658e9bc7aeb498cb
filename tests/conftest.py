import os

import pytest
from hypothesis import HealthCheck, settings

from lexsieve import LexsieveError
from lexsieve.engines.terrier.engine import check_installed
from servers import opensearch_node
from support import Workspace, program

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def opensearch_url():
    with opensearch_node(program("opensearch")) as url:
        yield url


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
