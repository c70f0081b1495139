"""Serves the sample site that the tutorials work in, on this machine only: python examples/crm.py [PORT]"""

import sys

import uvicorn

from pcagent.ui import sample

if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8770
    print(f"Starting the sample site at http://127.0.0.1:{port}/en", flush=True)
    uvicorn.run(sample.site(), host="127.0.0.1", port=port, log_level="warning")
