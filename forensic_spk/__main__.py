"""`python -m forensic_spk` is the `fspk` command."""

import sys

from forensic_spk.cli import main

sys.exit(main())
