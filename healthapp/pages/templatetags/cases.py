from django import template

from healthapp.health.alert_cases import past_problems

register = template.Library()
register.simple_tag(past_problems)
