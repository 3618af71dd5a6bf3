// The coloured pins of folium.Icon. The plug-in that folium names is not on npm from its makers.
const COLOURS = {
  blue: "#2f8fc7",
  darkpurple: "#5b396b",
  green: "#5f9a1e",
  lightred: "#ff8e7f",
  red: "#d63e2a",
};

function icon({ markerColor = "blue", iconColor = "white", icon, prefix, extraClasses = "" }) {
  const [pin, sign] = ["div", "i"].map((name) => document.createElement(name));
  pin.style.cssText = `width: 30px; height: 30px; display: grid; place-items: center;
    border-radius: 50% 50% 50% 0; rotate: -45deg; box-shadow: 0 0 2px #000`;
  pin.style.background = COLOURS[markerColor] ?? markerColor;
  sign.className = `${prefix} ${prefix}-${icon.replace(`${prefix}-`, "")} ${extraClasses}`;
  sign.style.cssText = "rotate: 45deg; font-size: 14px; top: 0";
  sign.style.color = iconColor;
  pin.append(sign);
  const place = { iconSize: [30, 30], iconAnchor: [15, 36], popupAnchor: [0, -32] };
  return window.L.divIcon({ html: pin.outerHTML, className: "", ...place });
}

window.L.AwesomeMarkers = { icon };
