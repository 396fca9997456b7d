from evalkit.servers.worker.settings import append_record, read_records


def test_a_half_written_record_is_left_out(tmp_path):
    path = tmp_path / "request.trace"
    assert read_records(path) == []
    records = [{"tokens": [["\n", True, "],\u2028"]]}, {"delta": 1}]
    for record in records:
        append_record(path, record)
    with path.open("a") as file:
        file.write('{"delta": ')
    assert read_records(path) == records
