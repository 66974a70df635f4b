import asyncio
import json
import subprocess

import httpx
import pytest

LEFT_OUT = {"gguf", "ml-dtypes", "onnx", "onnxruntime", "py-rattler", "safetensors", "sentencepiece", "xllamacpp"}
pytestmark = pytest.mark.timeout(1800)


def test_it_lacks_the_embedded_runtime_and_nothing_else(image):
    complaints = subprocess.run(
        [image.python, "-m", "pip", "check"], capture_output=True, text=True
    ).stdout.splitlines()
    assert {line.split()[3].rstrip(",") for line in complaints if line.startswith("conserje ")} == LEFT_OUT
    assert len(complaints) == len(LEFT_OUT), complaints
    assert int(image.user) > 0


async def test_its_command_serves_the_page_and_stops_cleanly(image, cloud, database_url, tmp_path):
    settings = cloud.entra.settings | {"database_url": database_url, "token_key": "k" * 32}
    settings |= {"model_url": f"{cloud.url}/openai/v1", "embedding_url": f"{cloud.url}/openai/v1", "home": tmp_path}
    variables = image.variables | {f"CONSERJE_{name.upper()}": str(value) for name, value in settings.items()}
    command = [*image.command, "--host", "127.0.0.1", "--port", "0", "--json"]
    process = await asyncio.create_subprocess_exec(
        *command, env=variables, cwd=tmp_path, stdout=asyncio.subprocess.PIPE
    )
    try:
        url = json.loads(await process.stdout.readuntil(b"\n}"))["url"]
        async with httpx.AsyncClient(base_url=url, timeout=60) as client:
            statuses = [(await client.get(path)).status_code for path in ("/healthz", "/readyz", "/", "/api/me")]
    finally:
        process.terminate()
    assert (statuses, await process.wait()) == ([200, 200, 200, 401], 0)
