"""GMM Explorer. Start it with `streamlit run app.py`."""

from gmm_ui.shell import navigation

navigation.run()
