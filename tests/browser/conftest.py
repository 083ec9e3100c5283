import pytest

from browser import browsers, demo_store


@pytest.fixture(scope="session", params=browsers.PROGRAMS)
def name(request):
    return request.param


@pytest.fixture(scope="session")
def tab(name):
    try:
        with browsers.launch(name) as page:
            yield page
    except browsers.NotInstalledError as absent:
        pytest.skip(str(absent))


@pytest.fixture
def page(tab):
    """Fails the test if the page made a request, threw an error or wrote to the console."""
    tab.trouble.clear()
    yield tab
    assert tab.run("performance.getEntriesByType('resource').map((each) => each.name)") == []
    assert tab.trouble == []


@pytest.fixture(scope="session")
def made():
    return {}


@pytest.fixture
def demo(made, tmp_path):
    """Made once, but inside a test, where the environment is cleared."""
    if not made:
        made["path"] = demo_store.build(tmp_path / "demo-shop").json("report")["path"]
    return made["path"]
