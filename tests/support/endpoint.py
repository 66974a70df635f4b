"""An OpenAI-compatible server on loopback, for commands that run in processes of their own."""

import asyncio
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.embedder import WordEmbedder
from tests.support.team import Request, completion


@contextmanager
def endpoint(reply):
    """Yields its URL. `reply` gets each chat `Request`; embeddings come from the word embedder."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.endswith("/embeddings"):
                vectors = asyncio.run(WordEmbedder().embed(body["input"]))
                answer = {"data": [{"index": n, "embedding": row} for n, row in enumerate(vectors.tolist())]}
            else:
                answer = completion(reply(Request("", body)), body)
            data = json.dumps(answer).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
