"""`python -m rollwright` is the `rollwright` command."""

import sys

from rollwright._cli import main

sys.exit(main())
