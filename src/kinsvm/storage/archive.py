"""`save` and `load`: a prior or a model as a zip archive of JSON and arrays."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import kinsvm
from kinsvm.common.errors import InputError
from kinsvm.common.files import PathLike, write_atomically
from kinsvm.common.limits import MODEL_BYTES
from kinsvm.common.npy import read_array
from kinsvm.readers.streams import decoding, open_stream
from kinsvm.storage.decoding import Decoder
from kinsvm.storage.encoding import Encoder
from kinsvm.storage.versions import current_version

_MANIFEST, _STRINGS, _ARRAY = "kinsvm.json", "strings.json", "arrays/{}.npy"
# Parsed JSON takes about this many times the room of its text.
_JSON_GROWTH = 8


def save(obj: Any, path: PathLike) -> None:
    """Write a prior or a fitted model to a file, which `load` of any later release opens.

    The file is all that prediction needs. It holds no training rows, but it does hold their
    vocabulary. Equal objects give equal bytes, and a fault leaves an earlier file as it was.

    Parameters
    ----------
    obj : Prior or fitted kinsvm estimator
        A featuriser within it must be one of kinsvm's. A splitter given as `cv` and the sources
        of a `MultiTaskSVM` are left out.
    path : path
    """
    name = type(obj).__name__
    if not _is_usable(obj):
        raise InputError(f"Expected a prior or a fitted model to save, but this {name} is neither.")
    encoder = Encoder()
    manifest = {
        "format": "kinsvm",
        "version": current_version(),
        "written_by": f"kinsvm {kinsvm.__version__}",
        "content": encoder.encode(obj, name),
    }
    members = {
        _MANIFEST: json.dumps(manifest, allow_nan=False).encode(),
        _STRINGS: json.dumps(list(encoder.strings), separators=(",", ":")).encode(),
    }
    members |= {_ARRAY.format(position): array for position, array in enumerate(encoder.arrays)}
    with write_atomically(path) as file:
        file.write(_zip(members))


def load(path: PathLike) -> Any:
    """Read the prior or the model that `save` wrote. No code in the file is run.

    Raises
    ------
    InputError
        If the file is damaged, is not kinsvm's, or needs a later release.
    """
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder, not a prior or a model.")
    with open_stream(Path(path)) as stream:
        name = stream.name
        if not stream.head.startswith(b"PK"):
            raise _foreign(name)
        content = stream.whole()
    with decoding(name, "kinsvm"), zipfile.ZipFile(content) as archive:
        if _MANIFEST not in archive.namelist():
            raise _foreign(name)
        MODEL_BYTES.check(sum(map(_size_in_memory, archive.infolist())), f"{name} unpacks to")
        manifest = json.loads(archive.read(_MANIFEST))
        decoder = Decoder(
            lambda position: read_array(archive, _ARRAY.format(position)),
            version=_version_of(manifest, name),
            strings=json.loads(archive.read(_STRINGS)),
            name=name,
        )
        loaded = decoder.decode(manifest["content"])
        if not _is_usable(loaded):
            raise _foreign(name)
    return loaded


def _is_usable(obj: Any) -> bool:
    return hasattr(obj, "moments") or hasattr(obj, "classes_")


def _zip(members: dict[str, bytes]) -> bytes:
    """Without dates or the system's marks, so that the bytes follow from the members alone."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, member, zipfile.ZIP_DEFLATED, compresslevel=2)
    return content.getvalue()


def _size_in_memory(member: zipfile.ZipInfo) -> int:
    return member.file_size * (_JSON_GROWTH if member.filename.endswith(".json") else 1)


def _version_of(manifest: dict[str, Any], name: str) -> int:
    version = manifest["version"]
    if manifest["format"] != "kinsvm" or type(version) is not int or version < 1:
        raise _foreign(name)
    if version > current_version():
        raise InputError(
            f"{name} is in version {version} of the file format, and kinsvm {kinsvm.__version__} "
            f"reads up to version {current_version()}. Install a newer kinsvm."
        )
    return version


def _foreign(name: str) -> InputError:
    return InputError(
        f"{name} is not a prior or a model that kinsvm saved. This place takes a file that "
        "'kinsvm prior', 'fit' or 'select' wrote."
    )
