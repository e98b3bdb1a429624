"""A scripted HTTP/1.1 server with TLS on loopback, for faults that nginx cannot be made to show.

usage: tls_peer.py CERT KEY FOLDER STEP...

Each connection meets the next step, and the server exits after the last. It writes its port to
FOLDER/port. A status is sent as soon as the request's head is in, and the connection is closed with
the body unread. "freeze" stops the client, whose id is in FOLDER/pid, before the handshake.
"""
import os, signal, socket, sys, time

sys.dont_write_bytecode = True
from peers import listen


def freeze(folder):
    with open(f"{folder}/pid") as file:
        client = int(file.read())
    os.kill(client, signal.SIGSTOP)
    time.sleep(5)
    os.kill(client, signal.SIGCONT)


def answer(peer, status):
    head = b""
    while b"\r\n\r\n" not in head:
        if not (more := peer.recv(1024)):
            raise ConnectionError
        head += more
    peer.sendall(f"HTTP/1.1 {status} Early\r\nContent-Length: 5\r\n\r\n".encode())
    peer.sendall(b"early")


def main(certificate, key, folder, *steps):
    steps = list(steps)
    listener, context = listen(certificate, key, folder)
    while steps:
        plain = listener.accept()[0]
        plain.settimeout(60)
        # Otherwise the close could discard a response that the system has not sent yet.
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if steps[0] == "freeze":
            steps.pop(0)
            freeze(folder)
        try:
            with context.wrap_socket(plain, server_side=True) as peer:
                answer(peer, steps[0])
                steps.pop(0)
        except OSError:
            pass


main(*sys.argv[1:])
