import pytest
from support import require

from benchlab import BenchlabError
from benchlab._runner.supervisor import Supervisor


@pytest.fixture(scope="session")
def cpu():
    """PoCL's device."""
    try:
        with Supervisor() as supervisor:
            devices = supervisor.devices()
    except BenchlabError:
        devices = []
    found = [d for d in devices if d.kind == "CPU" and d.platform.startswith("Portable")]
    require(found, "pocl-opencl-icd")
    return found[0]
