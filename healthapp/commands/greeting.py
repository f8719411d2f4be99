from django.conf import settings

from healthapp.accounts.first_admin import setup_path


def first_admin_notice() -> str:
    path = setup_path()
    return f"Create the first admin here:\n  {settings.SITE_URL}{path}" if path else ""
