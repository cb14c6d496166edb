"""Users, teams, roles and the links that let people in."""
