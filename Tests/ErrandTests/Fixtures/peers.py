"""What the scripted servers share."""
import os, socket, ssl


def listen(certificate, key, folder):
    """Returns a socket on loopback and its TLS settings, and writes its port to FOLDER/port."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(60)
    with open(f"{folder}/port.new", "w") as port:
        port.write(str(listener.getsockname()[1]))
    os.rename(f"{folder}/port.new", f"{folder}/port")
    return listener, context
