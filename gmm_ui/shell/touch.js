// What Streamlit and Plotly get wrong on a phone.

function letFingersScrollPastCharts() {
  // Plotly takes every swipe as a zoom. It still hears the mouse events that follow a tap.
  const hide = (event) => event.target.closest?.(".cartesianlayer, .draglayer") && event.stopPropagation();
  addEventListener("touchstart", hide, { capture: true, passive: true });
}

function closeTheDrawerOnLeaving() {
  addEventListener("click", (event) => {
    if (!event.target.closest?.('[data-testid="stSidebarNavLink"]')) return;
    // The button toggles, so it is pressed only if the drawer is still open.
    const open = '[data-testid="stSidebar"][data-collapsed="false"]';
    setTimeout(() => document.querySelector(`${open} [data-testid="stSidebarCollapseButton"] button`)?.click(), 150);
  }, true);
}

if (!window.gmmTouch) {
  window.gmmTouch = true;
  letFingersScrollPastCharts();
  closeTheDrawerOnLeaving();
}
