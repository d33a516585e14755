document.body.append(JSON.parse(document.getElementById("report").textContent).target);
