ObjC.import('AppKit');

function run() {
  const board = $.NSPasteboard.generalPasteboard;
  const answer = (kind, data) => kind + '\n' + data.base64EncodedStringWithOptions(0).js;
  const utf8 = (text) => $(text).dataUsingEncoding($.NSUTF8StringEncoding);

  // Finder copies file references, which filePathURL turns into paths.
  const files = (board.pasteboardItems.js || [])
    .map((item) => item.stringForType('public.file-url').js)
    .filter(Boolean)
    .map((address) => $.NSURL.URLWithString(address).filePathURL.absoluteString.js);
  if (files.length > 0) return answer('text/uri-list', utf8(files.join('\n')));

  const kinds = [
    ['public.png', 'image/png'],
    ['public.jpeg', 'image/jpeg'],
    ['public.tiff', 'image/tiff'],
    ['public.utf8-plain-text', 'text/plain'],
  ];
  for (const [type, kind] of kinds) {
    const data = board.dataForType(type);
    if (!data.isNil()) return answer(kind, data);
  }
  return '';
}
