"""A store of each release, and the script that writes one."""
