import pytest

import irtdesk_engine as irt


@pytest.fixture(scope="session")
def stan():
    """Stan, by the route that users take. The first run on a computer downloads it and compiles the programs."""
    irt.setup_stan()


@pytest.fixture
def no_stan(tmp_path, monkeypatch):
    """A computer without Stan, whose only source of packages is an empty folder. Returns where Stan would go."""
    home = tmp_path / "Zoë O'Brien" / "stan"
    (tmp_path / "channel").mkdir()
    monkeypatch.setenv("IRTDESK_STAN_HOME", str(home))
    monkeypatch.setenv("IRTDESK_STAN_CHANNEL", (tmp_path / "channel").as_uri())
    monkeypatch.delenv("CMDSTAN", raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home.parent))
    return home
