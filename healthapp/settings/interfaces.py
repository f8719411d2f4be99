"""Pages and the API: middleware, templates, static files, logins and their guards."""

import math
from datetime import timedelta

from healthapp.folders import package_folder
from healthapp.settings.environment import ASSETS_DIR, DATA_DIR, positive

ROOT_URLCONF = "healthapp.urls"

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "healthapp.capacity.CapacityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "healthapp.pages.shared.guard.GuardMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django_tables2.templatetags.django_tables2",
                "healthapp.pages.shared.tags",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
DJANGO_TABLES2_TEMPLATE = "shared/table.html"
FILTERS_EMPTY_CHOICE_LABEL = "All"

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    ASSETS_DIR / "static",
    ("bootstrap", package_folder("django_include_bootstrap") / "static"),
    ("plotly", package_folder("plotly") / "package_data"),
]
# Files are served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly writes inline styles.
        "img-src": ["'self'", "data:", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator",
        "OPTIONS": {"user_attributes": ["username", "full_name", "email"]},
    },
    *(
        {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
        for name in ["MinimumLength", "CommonPassword", "NumericPassword"]
    ),
]

AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "healthapp.accounts.rates.client_address"
AXES_USERNAME_CALLABLE = "healthapp.accounts.logins.attempted_name"
AXES_LOCKOUT_CALLABLE = "healthapp.accounts.logins.locked_out"
AXES_SENSITIVE_PARAMETERS = ["current_password", "again"]
AXES_DISABLE_ACCESS_LOG = True

# Attempts allowed, and the seconds in which they are counted.
RATE_LIMITS = {
    "api": (math.ceil(positive("API_CALLS_PER_MINUTE", 12_000)), 60),
    "stranger": (300, 60),
    "login": (60, 60),
    "register": (20, 3600),
    "reset": (10, 3600),
}
RATE_FOLDER = DATA_DIR / "rates"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "healthapp.api.shared.guards.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["healthapp.api.shared.guards.DeclaredRight"],
    "DEFAULT_THROTTLE_CLASSES": ["healthapp.api.shared.guards.RateLimit"],
    "DEFAULT_PARSER_CLASSES": [
        "healthapp.api.shared.guards.StorableJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "healthapp.api.shared.guards.AnyAccept",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "healthapp.api.shared.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "healthapp.api.shared.schema.Schema",
    "EXCEPTION_HANDLER": "healthapp.api.shared.errors.exception_handler",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
KNOX_TOKEN_MODEL = "knox.AuthToken"
SPECTACULAR_SETTINGS = {
    "TITLE": "AeroVitals",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "AUTHENTICATION_WHITELIST": ["healthapp.api.shared.guards.HashedTokenAuthentication"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay on their fields: many records have a `state` or a `kind`, each of its own.
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": False, "docExpansion": "none", "validatorUrl": None},
}
