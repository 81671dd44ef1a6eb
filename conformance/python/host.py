"""Serves a Python backend over tilecheck's protocol: python3 host.py BACKEND.py [WATCH.so]"""

import sys

from tilecheck_host.startup import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
