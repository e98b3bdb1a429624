"""A scripted HTTP/1.1 server with TLS on loopback, for faults that nginx cannot be made to show.

usage: tls_peer.py CERT KEY FOLDER STEP...

Each connection meets the next step, and the server exits after the last. It writes its port to
FOLDER/port. A status is sent as soon as the request's head is in, and the connection is closed with
the body unread. "freeze" stops the client, whose id is in FOLDER/pid, before the handshake.
"""
import os, signal, socket, ssl, sys, time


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
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(60)
    with open(f"{folder}/port.new", "w") as port:
        port.write(str(listener.getsockname()[1]))
    os.rename(f"{folder}/port.new", f"{folder}/port")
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
