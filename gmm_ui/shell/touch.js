// What Streamlit and Plotly get wrong on a phone.

function letFingersScrollPastCharts() {
  // Plotly takes every swipe as a zoom. It still hears the mouse events that follow a tap.
  const hide = (event) => event.target.closest?.(".cartesianlayer, .draglayer") && event.stopPropagation();
  addEventListener("touchstart", hide, { capture: true, passive: true });
}

function closeTheDrawerOnLeaving() {
  addEventListener("click", (event) => {
    if (!event.target.closest?.('[data-testid="stSidebarNavLink"]')) return;
    document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
  }, true);
}

if (!window.gmmTouch) {
  window.gmmTouch = true;
  letFingersScrollPastCharts();
  closeTheDrawerOnLeaving();
}
