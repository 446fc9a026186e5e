import sys

from latticener.cli import main

sys.exit(main())
