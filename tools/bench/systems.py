"""The systems under test. Each is a process on loopback, called over one kept-alive HTTP connection."""

import http.client
import itertools
import json
import os
import re
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from sets import Record

LIMIT = 10
BATCH = 500
START_SECONDS = 120


class System(ABC):
    name: str
    # Added to the environment of every system.
    processor_settings: ClassVar[dict[str, str]] = {}

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.headers = {"Content-Type": "application/json"}
        folder.mkdir(parents=True, exist_ok=True)

    @abstractmethod
    def command(self, port: int) -> list[str]: ...

    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @abstractmethod
    def write(self, record: Record) -> None: ...

    @abstractmethod
    def search(self, query: str) -> list[str]:
        """The texts of the ten best records, with any cut-off turned off."""

    def load(self, records: list[Record]) -> None:
        """Stores records in the quickest way that the system has, and returns once all can be found."""
        for record in records:
            self.write(record)

    def await_index(self) -> None:
        """Returns once answers are complete, for a system that answers before they are."""

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        log = self.folder / "server.log"
        environment = self.environment() | self.processor_settings
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(port), env=environment, cwd=self.folder, stdout=output, stderr=output
            )
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.connection.connect()
            except ConnectionRefusedError:
                time.sleep(0.005)
        self.process.kill()
        raise SystemExit(f"{self.name} did not start:\n{log.read_text()[-2000:]}")

    def stop(self) -> None:
        self.connection.close()
        self.process.terminate()
        self.process.wait()

    def call(self, path: str, body: object = None, headers: dict[str, str] | None = None) -> Any:
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        self.connection.request("GET" if body is None else "POST", path, data, self.headers | (headers or {}))
        reply = self.connection.getresponse()
        text = reply.read()
        if reply.status >= 300:
            raise SystemExit(f"{self.name} answered {path} with {reply.status}: {text.decode()[:500]}")
        return json.loads(text)

    def megabytes(self) -> float:
        """Resident memory now, mapped files and libraries included."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024 / 1e6

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Memoor(System):
    name = "Memoor"
    owner = "bench"

    def __init__(self, folder: Path, settings: dict[str, str]) -> None:
        super().__init__(folder)
        self.settings = settings
        self.scope = "user"
        self.binary = os.environ["MEMOOR_BINARY"]
        self.run("model", "fetch")

    def run(self, *words: str) -> str:
        return subprocess.check_output([self.binary, *words], env=self.environment(), text=True).strip()

    def command(self, port: int) -> list[str]:
        return [self.binary, "serve", "--port", str(port)]

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MEMOOR_")}
        settings = {"MEMOOR_" + key.replace(".", "_").upper(): value for key, value in self.settings.items()}
        return {**inherited, **settings, "MEMOOR_HOME": str(self.folder / "home")}

    def start(self) -> None:
        super().start()
        token = self.folder / "token"
        if not token.exists():
            token.write_text(self.run("client", "add", self.owner, "--role", "owner"))
        self.headers["Authorization"] = f"Bearer {token.read_text()}"

    def write(self, record: Record) -> None:
        self.call("/v1/memory", {**asdict(record), "scope": self.scope})

    def load(self, records: list[Record]) -> None:
        for batch in itertools.batched(records, BATCH):
            memories = [{**asdict(record), "scope": self.scope} for record in batch]
            self.call("/v1/memory/batch", {"memories": memories, "on_similar": "keep"})
        self.await_index()

    def await_index(self) -> None:
        started = time.monotonic()
        while (index := self.call("/v1/status")["index"])["state"] != "fresh":
            if index["state"] == "degraded":
                raise SystemExit(f"Memoor's index is degraded: {index}")
            time.sleep(0.005 + (time.monotonic() - started) / 200)

    def search(self, query: str, cut_off: bool = False) -> list[str]:
        body = {"query": query, "scope": self.scope, "limit": LIMIT, **({} if cut_off else {"min_score": 0})}
        return [memory["content"] for memory in self.call("/v1/remember", body)["memories"]]


class Peer(System):
    def __init__(self, folder: Path, installed: Path) -> None:
        super().__init__(folder)
        self.installed = installed
        self.python = str(installed / "bin/python")

    def environment(self) -> dict[str, str]:
        """Nothing is inherited, so no key or proxy reaches a peer, and it finds only the models fetched for it."""
        return {"PATH": os.defpath, "HOME": str(self.installed / "home"), "HF_HUB_OFFLINE": "1", "DO_NOT_TRACK": "1"}


class Mem0(Peer):
    name = "mem0"

    def command(self, port: int) -> list[str]:
        return [self.python, str(Path(__file__).with_name("mem0_server.py")), str(port)]

    def environment(self) -> dict[str, str]:
        models = str(self.installed / "home/hub")
        own = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(self.folder), "FASTEMBED_CACHE_PATH": models}
        return {**super().environment(), **own}

    def write(self, record: Record) -> None:
        self.call("/add", asdict(record))

    def search(self, query: str) -> list[str]:
        return [hit["memory"] for hit in self.call("/search", {"query": query, "limit": LIMIT})["results"]]


class McpMemoryService(Peer):
    name = "mcp-memory-service"

    def command(self, port: int) -> list[str]:
        server = ["uvicorn", "mcp_memory_service.web.app:app", "--host", "127.0.0.1", "--port", str(port)]
        return [self.python, "-m", *server, "--log-level", "warning", "--timeout-keep-alive", "600"]

    def environment(self) -> dict[str, str]:
        return {
            **super().environment(),
            "MCP_MEMORY_BASE_DIR": str(self.folder),
            "MCP_MEMORY_USE_ONNX": "1",
            "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
            "MCP_ALLOW_ANONYMOUS_ACCESS": "true",
            "MCP_MDNS_ENABLED": "false",
            # It would refuse records that resemble earlier ones, and spend time looking for them.
            "MCP_SEMANTIC_DEDUP_ENABLED": "false",
        }

    def write(self, record: Record) -> None:
        metadata = {"source": record.source, "recorded_at": record.recorded_at}
        reply = self.call("/api/memories", {"content": record.content, "metadata": metadata})
        if not reply["success"]:
            raise SystemExit(f"{self.name} refused a record: {reply['message']}")

    def search(self, query: str) -> list[str]:
        hits = self.call("/api/search", {"query": query, "n_results": LIMIT})["results"]
        return [hit["memory"]["content"] for hit in hits]


PEERS: list[Callable[[Path, Path], Peer]] = [Mem0, McpMemoryService]
