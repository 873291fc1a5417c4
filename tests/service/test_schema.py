import subprocess

from harness import environment


def test_generated_requests_never_get_a_500_or_a_reply_off_the_schema(processes):
    # The limits keep valid but enormous requests from occupying the machine.
    api = processes.serve(workers=1, PLANTED_MAX_JOB_BYTES="3MB", PLANTED_MAX_STORED_BYTES="60MB")
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    command = ["schemathesis", "run", f"{api.url}/openapi.json", "--seed", "1", "--checks", checks]
    command += [
        "--max-examples",
        "15",
        "--phases",
        "examples,coverage,fuzzing",
        "--generation-database",
        "none",
    ]
    run = subprocess.run(
        command, cwd=processes.folder, env=environment(), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout[-6000:]
    assert "Traceback" not in processes.log.read_text()
