"""An SMTP server on loopback that files each message, decoded, as FOLDER/RECIPIENT/N.json.

It refuses a recipient that begins `unknown` for good, and one that begins `busy` the first time.
Once it listens, it prints its process id and its port.
"""

import asyncio
import email
import email.policy
import json
import os
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP


class Filer:
    def __init__(self, folder):
        self.folder = folder
        self.seen = set()

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address.startswith("unknown"):
            return "550 no such user"
        if address.startswith("busy") and address not in self.seen:
            self.seen.add(address)
            return "451 try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        decoded = {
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
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(filer, hostname="localhost"), "127.0.0.1", 0)
    print(os.getpid(), server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
