"""Runs the Pulumi program in the working directory, as the language host would."""

import asyncio
import os
import runpy

from pulumi import runtime


async def main():
    runtime.configure(runtime.Settings(
        monitor=os.environ["PULUMI_MONITOR"], project=os.environ["PULUMI_PROJECT"], stack=os.environ["PULUMI_STACK"], dry_run=True,
    ))
    await runtime.settings._load_monitor_feature_support()
    await runtime.run_in_stack(lambda: runpy.run_path("__main__.py"))


asyncio.run(main())
