import sys

from irtdesk.cli.main import main

sys.exit(main())
