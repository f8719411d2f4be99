import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from healthapp.commands import assessment, assessment_output, capture_options
from healthapp.recordings.models import File


def _answer(text: str) -> tuple[str, Any]:
    key, equals, reply = text.partition("=")
    if not equals:
        raise ArgumentTypeError("give KEY=REPLY")
    try:
        if reply.startswith("@"):
            reply = Path(reply[1:]).read_text(encoding="utf-8")
        return key, json.loads(reply) if reply.lstrip().startswith("{") else reply
    except (OSError, ValueError) as error:
        raise ArgumentTypeError(str(error)) from error


class Command(BaseCommand):
    help = "Assesses files or folders as one aircraft's. Nothing is kept."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--template", default="", help="by default, chosen from the files")
        parser.add_argument("--json", action="store_true", help="print JSON in place of text")
        parser.add_argument("--pdf", type=Path, metavar="PATH", help="write the health report")
        parser.add_argument(
            "--answer",
            type=_answer,
            action="append",
            default=[],
            metavar="KEY=REPLY",
            help="answer a question about the files; a reply may be JSON, or @FILE",
        )
        parser.add_argument(
            "--accept-proposal",
            action="store_true",
            help="read a table's columns as the question about them proposes",
        )
        capture_options.add_to(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.SETTINGS_MODULE.endswith(".throwaway"):
            raise CommandError("Run this as `aerovitals assess`, which gives it its own store.")
        try:
            assessed = assessment.assess(
                options["paths"],
                options["template"] or ("bearing" if options["bearing"] else ""),
                capture_options.answers(options) | dict(options["answer"]),
                options["accept_proposal"],
                options["bearing"],
            )
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        result = assessment_output.as_data(assessed)
        as_json = options["json"]
        self.stdout.write(
            json.dumps(result, indent=2) if as_json else assessment_output.as_text(result)
        )
        failures = (File.Outcome.FAILED, File.Outcome.NEEDS_INPUT)
        unread = [file["name"] for file in result["files"] if file["outcome"] in failures]
        if options["pdf"]:
            try:
                options["pdf"].write_bytes(assessment_output.as_pdf(assessed, unread))
            except OSError as error:
                raise CommandError(f"{options['pdf']}: {error.strerror}.") from error
        if unread:
            sys.exit(1)
