"""A link to a server on loopback, which a test can stall or cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    """`url` is the server's address by way of the relay."""

    def __init__(self, server_url):
        parts = urlsplit(server_url)
        self._server = ("127.0.0.1", parts.port)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.url = server_url.replace(f":{parts.port}", f":{self._listener.getsockname()[1]}")
        self._open, self._silenced = set(), set()
        self._is_stalled = self._is_cut = False
        threading.Thread(target=self._accept, daemon=True).start()

    def stall(self):
        """Swallow all that is sent, without hanging up. Open connections never recover."""
        self._is_stalled = True
        self._silenced.update(self._open.copy())

    def cut(self):
        self._is_cut = True
        for each in self._open.copy():
            _hang_up(each)

    def mend(self):
        """Let new connections through."""
        self._is_stalled = self._is_cut = False

    def close(self):
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._connect, args=[client], daemon=True).start()

    def _connect(self, client):
        with suppress(OSError), client, socket.create_connection(self._server) as server:
            ends = {client, server}
            for each in ends:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._open |= ends
            if self._is_stalled:
                self._silenced |= ends
            if not self._is_cut:
                back = threading.Thread(target=self._pass_on, args=[server, client], daemon=True)
                back.start()
                self._pass_on(client, server)
                back.join()
            self._open -= ends
            self._silenced -= ends

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(65_536):
                if source not in self._silenced:
                    target.sendall(data)
        # Over a stalled link, not even the news that one end has gone arrives.
        if source not in self._silenced:
            _hang_up(target)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
