from django import template

from webapp.pages.review import overwrites

register = template.Library()
register.simple_tag(overwrites.notice, name="overwritten_corrections")
