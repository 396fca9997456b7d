from support import cli

from evalkit.servers.builds.resolve import ensure_build


def listed(*options):
    done = cli("list", "cases", *options)
    assert done.returncode == 0, done.stderr
    return {line.split()[0] for line in done.stdout.splitlines()}


def test_cases_are_filtered_by_model_and_build():
    before, after = (listed("--model", "glm", "--build", build) for build in ("0.31.0", "0.32.0"))
    assert "schema-with-tools" in after - before
    assert "gemma4-optional-list" in listed("--build", "0.32.0") - after
    assert "glm-answer" in listed("--model", "glm") - after


def test_a_build_that_the_matrix_lacks_is_refused():
    done = cli("list", "cases", "--build", f"python:{ensure_build('0.32.0').python}")
    assert done.returncode == 2 and "the published matrix has 0.17" in done.stderr
