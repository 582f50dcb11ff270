"""Two SMTP servers on loopback that file each message, decoded, as FOLDER/RECIPIENT/N.json.

The first has no TLS, and yet asks for passwords. The second offers STARTTLS, with a certificate from
FOLDER/ca.pem, and takes the password `right`. Each user who sends a password leaves FOLDER/USER.password.
Both refuse a recipient that begins `unknown` for good, and one that begins `busy` the first time.
Once they listen, it prints its process id and their ports.
"""

import asyncio
import email
import email.policy
import json
import logging
import os
import ssl
import sys
from pathlib import Path

import trustme
from aiosmtpd.smtp import SMTP, AuthResult


class Filer:
    def __init__(self, folder):
        self.folder = folder
        self.seen = set()

    def authenticate(self, _server, _session, _envelope, _mechanism, login):
        (self.folder / f"{login.login.decode()}.password").touch()
        return AuthResult(success=login.password == b"right", handled=False)

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address.startswith("unknown"):
            return "550 no such user"
        if address.startswith("busy") and address not in self.seen:
            self.seen.add(address)
            return "451 try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        decoded = {
            "greeting": session.host_name,
            "tls": session.ssl is not None,
            "signed_in": bool(session.authenticated),
            "headers": {name.lower(): str(value) for name, value in message.items()},
            "text": message.get_body(("plain",)).get_content(),
            "attachments": {part.get_filename(): part.get_content().decode() for part in message.iter_attachments()},
        }
        for address in envelope.rcpt_tos:
            box = self.folder / address
            box.mkdir(exist_ok=True)
            draft = self.folder / "draft"
            draft.write_text(json.dumps(decoded))
            draft.rename(box / f"{len(list(box.iterdir()))}.json")
        return "250 OK"


async def main():
    filer = Filer(Path(sys.argv[1]))
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(filer.folder / "ca.pem")

    async def listen(**options):
        def session():
            return SMTP(filer, hostname="localhost", authenticator=filer.authenticate, **options)

        server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0)
        return server.sockets[0].getsockname()[1]

    print(os.getpid(), await listen(auth_require_tls=False), await listen(tls_context=tls), flush=True)
    await asyncio.Event().wait()


# It warns of every sign-in, and of the missing TLS that is the point of the first server.
logging.getLogger("mail.log").setLevel(logging.CRITICAL)
asyncio.run(main())
