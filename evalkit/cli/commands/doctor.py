import typer


def command() -> None:
    """Check what this machine has of what evalkit needs. Exits 1 if something that it needs is missing."""
    from evalkit.core.redaction import redact
    from evalkit.jobs.doctor import examine

    missing = False
    for finding in examine():
        print(f"{finding.state:<9}{finding.subject:<15}{redact(finding.detail)}", flush=True)
        missing |= finding.state == "missing"
    raise typer.Exit(int(missing))
