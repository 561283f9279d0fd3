"""GMM Explorer. Start it with `streamlit run app.py`."""

from gmm_ui import shell

shell.run()
