import os

import pytest
from hypothesis import HealthCheck, settings

from support import Workspace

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
