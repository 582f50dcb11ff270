"""Installs packages from conda-forge, and prints their versions. No package's code runs."""

import asyncio
import json
import sys
from pathlib import Path

request = json.loads(sys.argv[1])
sys.path.insert(0, request["library"])

import rattler


async def main() -> None:
    cache, mirror = Path(request["cache"]), request["mirror"]
    config = rattler.ChannelConfig(mirror) if mirror else rattler.ChannelConfig()
    records = await rattler.solve(
        [rattler.Channel("conda-forge", config)],
        request["packages"],
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        request["folder"],
        cache_dir=cache,
        execute_link_scripts=False,
        show_progress=False,
        alternative_target_prefix=request["prefix"],
    )
    print(json.dumps({record.name.normalized: str(record.version) for record in records}))


asyncio.run(main())
