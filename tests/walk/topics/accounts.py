from healthapp.accounts import first_admin, passwords, tokens, users
from healthapp.accounts.models import AuditEntry
from tests.walk.world import Visit


def visits(world):
    waiting = users.register("newcomer", "a-long-enough-secret").pk
    reset_key = passwords.reset_path(world.analyst).split("/")[-2]
    for user in (world.analyst, world.manager, world.admin):  # each may revoke only their own
        token, _ = tokens.create_token(None, user)
        token.token_key = "mine"
        token.save()
    assert first_admin.setup_path() is None
    return {
        "healthz": Visit("stranger"),
        "api-schema": Visit("stranger"),
        "api-docs": Visit("stranger"),
        "login": Visit("stranger"),
        "logout": Visit("stranger"),
        "register": Visit("stranger"),
        "first-admin": Visit("stranger", key="spent"),
        "password-forgotten": Visit("stranger"),
        "password-reset": Visit("stranger", key=reset_key),
        "account": Visit("analyst"),
        "password-change": Visit("analyst"),
        "token-create": Visit("analyst"),
        "token-revoke": Visit("analyst", key="mine"),
        "audit-list": Visit("manager"),
        "user-list": Visit("admin"),
        "user-create": Visit("admin"),
        "user-edit": Visit("admin", pk=world.analyst.pk),
        "user-approve": Visit("admin", pk=waiting),
        "user-decline": Visit("admin", pk=waiting),
        "user-reset-link": Visit("admin", pk=world.analyst.pk),
        "api:register": Visit("stranger"),
        "api:login": Visit("stranger"),
        "api:password-forgotten": Visit("stranger"),
        "api:password-reset": Visit("stranger"),
        "api:logout": Visit("analyst"),
        "api:account": Visit("analyst"),
        "api:password-change": Visit("analyst"),
        "api:tokens-list": Visit("analyst"),
        "api:tokens-detail": Visit("analyst", key="mine"),
        "api:people-list": Visit("analyst"),
        "api:audit-list": Visit("manager"),
        "api:audit-detail": Visit("manager", pk=AuditEntry.objects.first().pk),
        "api:users-list": Visit("admin"),
        "api:users-detail": Visit("admin", pk=waiting),
        "api:users-approve": Visit("admin", pk=waiting),
        "api:users-reset-link": Visit("admin", pk=world.analyst.pk),
    }
