import pytest


@pytest.fixture(scope="session")
def rig_of(registry, tmp_path_factory):
    """A rig from the text of its file."""

    def load(text):
        path = tmp_path_factory.mktemp("rig") / "rig.yaml"
        path.write_text(f"version: 1\n{text}\n")
        return registry.rig(path)

    return load


@pytest.fixture(scope="session")
def piper(rig_of):
    return rig_of("arms: {arm: {robot: piper, home: [0, 0.9, -0.85, 0, 1.0, 0]}}")
