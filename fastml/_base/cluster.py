"""Running tasks on Dask's workers, all of which read one large object, such as a model.

It goes to the scheduler once, as the input of a task that loads it. Each worker then gets it once,
and the task runs again if its holders are lost, which scattered data would not survive.
"""

import io
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from uuid import uuid4

from fastml._base.extras import import_extra
from fastml.io._mapping import Extent, extent_of


def on_cluster[Tag](
    scheduler: Any,
    shared: Any,
    task: Callable[..., Any],
    inputs: Iterable[tuple[Tag, Any]],
) -> Generator[tuple[Tag, Callable[[], Any]]]:
    """For each (tag, X) in order: the tag, and a function that waits for `task(shared, X)`."""
    with connected(scheduler) as client:
        submit = shipped(client, shared, task)
        # Enough to keep every worker busy, and few enough to keep memory flat.
        most = 2 * sum(client.nthreads().values()) + 1
        waiting: deque[tuple[Tag, Callable[[], Any]]] = deque()
        for tag, X in inputs:
            waiting.append((tag, submit(X).result))
            if len(waiting) >= most:
                yield waiting.popleft()
        yield from waiting


def connected(scheduler: Any) -> AbstractContextManager[Any]:
    """A client for an address, which closes afterwards; or the caller's own, which stays open."""
    client = import_extra("distributed", "dask").Client
    is_given = isinstance(scheduler, client)
    return nullcontext(scheduler) if is_given else client(scheduler, set_as_default=False)


def shipped(client: Any, shared: Any, task: Callable[..., Any]) -> Callable[..., Any]:
    """Sends `shared` to the cluster. Gives a function from X, and any options of `Client.submit`,
    to a future of `task(shared, X)`."""
    shipment = client.submit(Shipment, pickled(shared, client), key=new_key())
    name = import_extra("dask.utils", "dask").funcname(task)

    def submit(X: Any, **options: Any) -> Any:
        return client.submit(_run, task, shipment, X, key=f"{name}-{uuid4().hex}", **options)

    return submit


class Shipment:
    """Goes between workers as one pickle. Dask would send its arrays apart, and misalign them."""

    def __init__(self, data: bytes) -> None:
        self.shared = pickle.loads(data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shipment, (pickled(self.shared, None),)


def _run(task: Callable[..., Any], shipment: Shipment, X: Any) -> Any:
    return task(shipment.shared, X)


def pickled(shared: Any, client: Any) -> bytes:
    """A mapped array goes as its place in the file, if every worker of the client has that file."""
    # Dask's own pickler also takes a lambda given as `weights`.
    cloudpickle = import_extra("cloudpickle", "dask")

    class Pickler(cloudpickle.Pickler):  # type: ignore[name-defined,misc]
        def reducer_override(self, value: Any) -> Any:
            extent = extent_of(value)
            if extent and (
                all(client.run(extent.is_here).values()) if client else extent.is_here()
            ):
                return Extent.map, (extent,)
            return super().reducer_override(value)

    Pickler(data := io.BytesIO()).dump(shared)
    return data.getvalue()


def default_client() -> Any:
    """None if there is no cluster."""
    try:
        return import_extra("distributed", "dask").get_client()
    except ValueError:
        return None


def new_key() -> str:
    return f"fastml-model-{uuid4().hex}"
