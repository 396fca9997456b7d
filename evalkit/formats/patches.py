"""The patch format: diffs by version range, server options, or both."""

from collections.abc import Iterable
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import Field, field_validator

from evalkit.core import ID_PATTERN, Document, InputError, Options, UnsupportedError
from evalkit.formats.catalog import id_of_file, locate, portable_name
from evalkit.formats.diffs import parse_diff
from evalkit.formats.documents import SUFFIXES, read_document, read_text
from evalkit.formats.faults import validated
from evalkit.formats.pulls import pull_request_file


class Variant(Document):
    diff: str
    """The path of a unified diff, from the patch file's folder."""
    versions: str = ""
    """A version specifier such as `>=0.32,<0.35`. Left out, any version."""

    @field_validator("versions")
    @classmethod
    def _is_a_specifier(cls, versions: str) -> str:
        SpecifierSet(versions)
        return versions


class Patch(Document):
    id: str = Field(pattern=ID_PATTERN)
    title: str = ""
    upstream: str = ""
    mends: list[str] = []
    """The catalog's cases that it is meant for. An audit tries it on those that fail."""
    assisted: bool = False
    """A language model helped to write it, which a draft of its pull request then says."""
    variants: list[Variant] = []
    """The first whose versions match is used."""
    options: Options = {}

    def diff_for(self, version: str) -> str | None:
        """The text of the diff that suits a vLLM version, or None if the patch has only options."""
        release = Version(version).base_version  # a nightly counts as the release that it leads to
        for variant in self.variants:
            if SpecifierSet(variant.versions).contains(release):
                return read_text(Path(variant.diff))
        if self.variants:
            raise UnsupportedError(f"the patch {self.id} has no variant for vLLM {version}")
        return None


def load_patch(name: str | Path) -> Patch:
    """A patch by its catalog name or path. Any file that is not YAML or JSON is a diff for every version."""
    path = locate("patches", name).resolve()
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a patch; a checkout goes with --build")
    if path.suffix.lower() not in SUFFIXES:
        return Patch(id=id_of_file(path), variants=[Variant(diff=str(path))])
    patch = validated(Patch, read_document(path), path)
    if not patch.variants and not patch.options:
        raise InputError(f"{path}: a patch needs `variants` or `options`")
    variants = [Variant(diff=str(path.parent / each.diff), versions=each.versions) for each in patch.variants]
    for variant in variants:
        if not Path(variant.diff).is_file():
            raise InputError(f"{path}: variants: {variant.diff} does not exist")
    return patch.model_copy(update={"variants": variants})


def load_patches(names: Iterable[str]) -> list[Patch]:
    return [load_patch(name) for name in names]


def portable_patch(name: str | Path, beside: Path | None = None) -> str:
    """A catalog name or an absolute path, of a patch whose diffs can be read. A pull request is fetched."""
    is_file = ((beside or Path()) / name).is_file()
    pulled = None if is_file else pull_request_file(str(name))
    portable = portable_name("patches", pulled or name, beside)
    if Path(portable).is_absolute():
        for variant in load_patch(portable).variants:
            parse_diff(read_text(Path(variant.diff)), variant.diff)
    return portable
