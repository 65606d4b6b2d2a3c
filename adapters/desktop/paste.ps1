Add-Type -AssemblyName System.Windows.Forms, System.Drawing
$board = [Windows.Forms.Clipboard]
$utf8 = [Text.Encoding]::UTF8
if ($board::ContainsFileDropList()) {
  $addresses = $board::GetFileDropList() | ForEach-Object { ([Uri]$_).AbsoluteUri }
  $kind = 'text/uri-list'; $bytes = $utf8.GetBytes($addresses -join [char]10)
} elseif ($board::ContainsData('PNG')) {
  $kind = 'image/png'; $bytes = $board::GetData('PNG').ToArray()
} elseif ($board::ContainsImage()) {
  $stream = [IO.MemoryStream]::new()
  $board::GetImage().Save($stream, [Drawing.Imaging.ImageFormat]::Png)
  $kind = 'image/png'; $bytes = $stream.ToArray()
} else {
  $kind = 'text/plain'; $bytes = $utf8.GetBytes($board::GetText())
}
[Console]::Out.WriteLine($kind)
[Console]::Out.Write([Convert]::ToBase64String($bytes))
