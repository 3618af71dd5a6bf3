"""What a page hands to `browser/worker.js`, as JSON, to start a program."""

from dataclasses import dataclass, field

from coursesite.runtime.versions import ABI, STDLIB


@dataclass(frozen=True)
class Download:
    name: str
    """Its address, from the folder of the worker."""
    size: int


@dataclass(frozen=True)
class Engine:
    """Pyodide itself."""

    wasm: Download
    glue: Download
    loader: Download
    abi: str = ABI
    stdlib: str = STDLIB


@dataclass(frozen=True)
class Part:
    """One library's share of a launch."""

    name: str
    version: str
    packs: tuple[Download, ...]
    modules: tuple[str, ...] = ()
    """The top-level modules whose import brings the packs, if they have not come yet."""
    imports: tuple[str, ...] = ()
    """Imported as soon as the packs arrive."""
    at_start: bool = True


@dataclass(frozen=True)
class Launch:
    engine: Engine
    libraries: tuple[Part, ...]
    """The standard library is first."""
    program: Download | None = None
    environment: dict[str, str] = field(default_factory=dict)
