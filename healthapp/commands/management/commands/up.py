import errno
import fcntl
import io
import logging
import os
import shutil
import signal
import socket
import threading
import time
from typing import IO, Any

import waitress
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from healthapp.commands.greeting import first_admin_notice
from healthapp.commands.schema import upgrade
from healthapp.jobs.supervisor import Supervisor
from healthapp.jobs.threads import attempt

WEB_THREADS = 8


class Command(BaseCommand):
    help = "Sets up the database, then runs the site, workers and schedules until stopped."
    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # `main` must see --demo spelled out, to choose the data folder.
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--demo", action="store_true", help="a simulated fleet, kept apart")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, _interrupt)
        try:
            with _lock_data_folder(), _bind(host, port) as listener:
                _default_site_url(host, listener.getsockname()[1])
                if demo:
                    notice = self._prepare_demo()
                else:
                    upgrade()
                    notice = first_admin_notice()
                self._serve(listener, notice)
        except KeyboardInterrupt:
            self.stdout.write("AeroVitals has stopped.")

    def _prepare_demo(self) -> str:
        if not settings.DEMO:
            raise CommandError("The demo needs its own data folder: run `aerovitals up --demo`.")
        notice = settings.DATA_DIR / "demo-ready.txt"
        if notice.exists():
            upgrade()
        else:
            self.stderr.write(
                "Building the simulated fleet. This happens once, in about a minute.", str
            )
            shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
            for path in settings.DATA_DIR.glob("aerovitals.sqlite3*"):
                path.unlink()
            upgrade()
            logging.getLogger("healthapp.jobs.running").setLevel("WARNING")  # Hundreds of jobs.
            call_command("demo", stdout=(printed := io.StringIO()))
            notice.write_text(printed.getvalue())
        return notice.read_text().strip()

    def _serve(self, listener: socket.socket, notice: str) -> None:
        supervisor = Supervisor()
        try:
            from healthapp.wsgi import application  # meanwhile the worker starts

            server = waitress.create_server(
                application,
                sockets=[listener],
                threads=WEB_THREADS,
                ident="AeroVitals",
                asyncore_use_poll=True,
                connection_limit=500,
                recv_bytes=2**18,
                max_request_body_size=settings.MAX_REQUEST_BYTES,
                clear_untrusted_proxy_headers=not settings.SECURE_PROXY_SSL_HEADER,
            )
            web = threading.Thread(target=server.run, name="web", daemon=True)
            web.start()
            self.stdout.write(f"{notice}\n" if notice else "", ending="")
            self.stdout.write(f"Data folder: {settings.DATA_DIR}")
            self.stdout.write(f"AeroVitals is running at {settings.SITE_URL}/ (Ctrl-C stops it)")
            self.stdout.flush()
            while web.is_alive():
                time.sleep(0.5)
                attempt(supervisor.check)
            raise CommandError("The web server stopped.")
        finally:
            supervisor.stop()


def _interrupt(number: int, frame: object) -> None:
    for other in (signal.SIGINT, signal.SIGTERM):
        signal.signal(other, signal.SIG_IGN)  # A second signal must not cut the clean-up short.
    raise KeyboardInterrupt


def _lock_data_folder() -> IO[str]:
    lock = (settings.DATA_DIR / "up.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CommandError(f"AeroVitals is already running on {settings.DATA_DIR}.") from None
    return lock


def _bind(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is in use. Choose another with --port.") from None
        raise CommandError(f"Cannot listen on {host} port {port}: {error}") from None
    return listener


def _default_site_url(host: str, port: int) -> None:
    if "AEROVITALS_URL" not in os.environ:
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{name}]" if ":" in name else name
        settings.ALLOWED_HOSTS.append(name)
        settings.SITE_URL = os.environ["AEROVITALS_URL"] = f"http://{name}:{port}"
