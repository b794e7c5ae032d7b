"""The same work on a Dask cluster."""

import logging
from typing import Any

from benchlab._errors import BenchlabError, cause, import_extra
from benchlab._version import VERSION

from .batch import read_batch

_WAIT_SECONDS = 10


def _version() -> str:
    return VERSION


class ClusterPool:
    def __init__(self, address: str) -> None:
        distributed = import_extra("distributed", "cluster")
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BenchlabError(
                f"no Dask scheduler answers at {address}: {cause(error)}"
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_SECONDS * 6)
            versions = set(self._client.run(_version).values())
        except Exception as error:
            self.close()
            raise BenchlabError(
                f"no worker at {address} can run benchlab: {cause(error)}"
            ) from error
        if versions != {VERSION}:
            self.close()
            raise BenchlabError(f"the workers at {address} must run benchlab {VERSION}, as this is")
        self.size = sum(self._client.nthreads().values())

    def submit(self, *arguments: Any) -> Any:
        return self._client.submit(_Task(arguments), pure=False, key=None)

    def close(self) -> None:
        self._client.close()


class _Task:
    """Hides the arguments from Dask, which would search every file's record for tasks."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments
        self.__name__ = "benchlab-read"

    def __call__(self) -> Any:
        return read_batch(*self.arguments)
