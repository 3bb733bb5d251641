import "./view/frame";
import "../../vscode/src/webview/main";
