"""The locators, which propose candidate lines."""
