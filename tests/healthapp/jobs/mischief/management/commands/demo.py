from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Stands in for the real demo, which takes much longer to build."

    def handle(self, *args, **options):
        self.stdout.write("Log in as nobody")
