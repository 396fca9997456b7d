"""From the name that a user gives a build to an environment that has it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from evalkit.core import EvalkitError, InputError
from evalkit.core.paths import COMPLETE_MARK, cache_root, cached_folder, digest
from evalkit.core.progress import doing, say
from evalkit.core.redaction import redact
from evalkit.servers.builds.build import Build, inspect_environment
from evalkit.servers.builds.checkout import Checkout
from evalkit.servers.builds.dating import PACKAGES_FILE, day_options, freeze_options, pins_in
from evalkit.servers.builds.index import find_version, require_wheel_platform
from evalkit.servers.builds.install import for_cpu, install_for_cpu, install_native, python_in
from evalkit.servers.builds.layer import package_of, requirement_key, with_requirements
from evalkit.servers.builds.names import BuildName, parse_build
from evalkit.servers.builds.releases import find_release, installed_releases, release_at_or_before, releases_in
from evalkit.servers.builds.snapshot import with_sources
from evalkit.servers.builds.wheels import nightly_wheel, wheel_key, wheel_version


def expand_builds(names: Iterable[object], beside: Path | None = None) -> list[str]:
    """Lasting names, in order and each once, with ranges spelt out. Installs nothing."""
    expanded: list[BuildName] = []
    for name in (parse_build(each, beside) for each in names):
        if name.kind == "range":
            overrides = _pinned(name.overrides)
            expanded += [BuildName("release", release, overrides=overrides) for release in releases_in(name.target)]
        else:
            expanded.append(lasting(name))
    return list(dict.fromkeys(map(str, expanded)))


def resolve_build(name: str, beside: Path | None = None) -> str:
    """A name that means the same later and from any folder, or an error. Installs nothing."""
    return str(lasting(parse_build(name, beside)))


def lasting(name: BuildName) -> BuildName:
    match name.kind:
        case "range":
            raise InputError(f"{name} is a range of builds, which only a sweep takes")
        case "release":
            name = replace(name, target=find_release(name.target))
        case "python":
            inspect_environment(Path(name.target))
        case "freeze":
            find_release(pins_in(Path(name.target))["vllm"])
        case "wheel":
            wheel_version(name.target)
        case "nightly" if not _is_installed(name):
            require_wheel_platform()
            nightly_wheel(name.target)
        case "checkout":
            checkout = Checkout(Path(name.target), name.revision)
            checkout.check()
            name = replace(name, revision=name.revision and checkout.commit(), base=name.base and lasting(name.base))
    return replace(name, overrides=_pinned(name.overrides))


def _pinned(overrides: tuple[str, ...]) -> tuple[str, ...]:
    """Each at one version, in a fixed order. Of two for one package, the later wins."""
    by_package = {package_of(override): override for override in overrides}
    return tuple(
        override if Requirement(override).url else f"{package}=={find_version(override)}"
        for package, override in sorted(by_package.items())
    )


def ensure_build(name: str, *, native: bool = False) -> Build:
    """The build, installed on first use. `native` takes vLLM's own GPU dependencies instead of a CPU torch."""
    parsed = lasting(parse_build(name))
    requirements = list(parsed.overrides)
    if parsed.kind != "checkout":
        return replace(with_requirements(_plain_build(parsed, native), requirements, native), name=str(parsed))
    checkout = Checkout(Path(parsed.target), parsed.revision)
    own = checkout.requirements() if native else for_cpu(checkout.requirements())
    overridden = set(map(package_of, requirements))
    requirements += [line for line in own if package_of(line) not in overridden]
    base = _plain_build(parsed.base or _default_base(checkout, native), native)
    return replace(with_sources(with_requirements(base, requirements, native), checkout), name=str(parsed))


def _default_base(checkout: Checkout, native: bool) -> BuildName:
    """Where a checkout gets its environment and compiled files. Kernels must match closely; a CPU run loads none."""
    if native and (commit := checkout.last_upstream_commit()):
        try:
            return lasting(BuildName("nightly", commit))
        except EvalkitError as error:
            say(f"Note: {error}")
    version = checkout.version()
    release = release_at_or_before(version) if version else find_release("latest")
    if native or not version:
        reason = "has no nightly wheel" if version else "has no version tag"
        say(f"Note: {checkout.root} {reason}, so it runs over vLLM {release}; `PATH over BUILD` chooses another")
    return BuildName("release", release)


def _plain_build(name: BuildName, native: bool) -> Build:
    """A release, wheel, nightly or environment, without the name's overrides."""
    name = replace(name, overrides=())
    if name.kind == "python":
        package, versions = inspect_environment(Path(name.target))
        return Build(str(name), Path(name.target), package, versions, _fingerprint(name))

    def fill(folder: Path) -> None:
        doing(f"Installing vLLM {redact(str(name))} (first use only)")
        options: Sequence[str | Path] = day_options(name.target, folder) if name.kind == "release" else []
        options = freeze_options(Path(name.target), folder, native) if name.kind == "freeze" else options
        (install_native if native else install_for_cpu)(folder, _requirement(name), *options)

    folder = cache_root() / ("native" if native else "builds") / _folder_name(name)
    if name.kind == "release" and not (folder / PACKAGES_FILE).exists():  # it has the packages of another day
        (folder / COMPLETE_MARK).unlink(missing_ok=True)
    cached_folder(folder.parent.name, folder.name, fill)
    package, versions = inspect_environment(python_in(folder))
    origin = (folder / PACKAGES_FILE).read_text() if (folder / PACKAGES_FILE).exists() else ""
    fingerprint = digest([folder.name, native, versions])
    return Build(str(name), python_in(folder), package, versions, fingerprint, packages_of=origin)


def _requirement(name: BuildName) -> str:
    if name.kind == "release":
        return f"vllm=={name.target}"
    if name.kind == "freeze":
        return f"vllm=={pins_in(Path(name.target))['vllm']}"
    location = nightly_wheel(name.target) if name.kind == "nightly" else name.target
    return f"vllm @ {Path(location).as_uri() if location.startswith('/') else location}"


def _folder_name(name: BuildName) -> str:
    if name.kind == "freeze":
        return f"freeze-{(pins := pins_in(Path(name.target)))['vllm']}-{digest(pins)}"
    if name.kind == "wheel":
        return f"wheel-{wheel_version(name.target)}-{wheel_key(name.target)}"
    return f"commit-{name.target}" if name.kind == "nightly" else name.target


def _is_installed(name: BuildName) -> bool:
    return any((cache_root() / kind / _folder_name(name) / COMPLETE_MARK).exists() for kind in ("builds", "native"))


def source_fingerprint(name: str) -> str:
    """Changes when the code that a resolved name stands for does."""
    return _fingerprint(parse_build(name))


def _fingerprint(name: BuildName) -> str:
    if not name.local_paths:
        return str(name)
    parts: list[object] = [name.base and _fingerprint(name.base), *map(requirement_key, name.overrides)]
    if name.kind == "python":
        package, versions = inspect_environment(Path(name.target))
        parts += [versions, [(path, path.stat().st_mtime_ns) for path in sorted(package.rglob("*.py"))]]
    elif name.kind == "checkout":
        checkout = Checkout(Path(name.target), name.revision)
        parts += [name.revision or checkout.content_hash(), checkout.version()]  # a new tag can mean a new base
    else:
        parts.append(_folder_name(name))
    return digest(parts)


def cached_builds() -> list[str]:
    """The installed releases and nightlies, by the names that `--build` takes."""
    nightlies = {mark.parent.name.replace("-", ":") for mark in cache_root().glob(f"*/commit-*/{COMPLETE_MARK}")}
    return [*map(str, installed_releases()), *sorted(nightlies)]
