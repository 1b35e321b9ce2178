"""`python -m exactnet` is the `exactnet` command."""

from .cli import main

raise SystemExit(main())
